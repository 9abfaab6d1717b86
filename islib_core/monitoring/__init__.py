"""Monitors and soft sensors: models, limits, alarms and their comparison."""
