"""Who is calling: local callers, API keys and sign-ins."""
