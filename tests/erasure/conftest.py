import pytest
from customers import BYSTANDERS, MENTIONS, OWN, record


@pytest.fixture
def customers(sieve):
    for text in OWN:
        record(sieve, text, "c-1")
    for number, text in enumerate((*MENTIONS, *BYSTANDERS)):
        record(sieve, text, f"other-{number}")
    return sieve
