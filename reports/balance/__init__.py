"""The balance report, and the pages that compare two versions or all match-ups."""
