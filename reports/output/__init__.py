"""Numbers, fonts and files: what every kind of output is made with."""
