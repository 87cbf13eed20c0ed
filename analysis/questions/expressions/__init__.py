"""The language of questions: a small part of Python, which is parsed and never run."""
