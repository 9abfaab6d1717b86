"""Row selection: operating regions, the enlarging window and coverage."""
