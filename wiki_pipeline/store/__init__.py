"""What a wiki keeps: tables, files, versions and decisions."""
