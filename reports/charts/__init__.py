"""Charts and pocket cards, as pictures and as text."""
