"""What the pages share. Like them, it shows results and computes none."""
