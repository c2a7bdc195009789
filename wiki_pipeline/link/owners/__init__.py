"""Front matter, CODEOWNERS and claims in; out come each document's owners and review date."""
