"""Drawing with matplotlib: pages, and the plots that reports and sheets share."""
