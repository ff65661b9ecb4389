"""Looking after a whole store: its health, backups and exports, and the demo."""
