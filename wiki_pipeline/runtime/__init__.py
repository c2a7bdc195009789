"""What a running process needs: late imports, its share of the machine, and reports of progress."""
