"""The programs of the races. Each module imports only its own tool."""
