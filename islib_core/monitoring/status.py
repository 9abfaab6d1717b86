"""The words in the `status` column of scores."""

NORMAL = "normal"
ALARM = "alarm"
NO_DATA = "no data"
STOPPED = "plant stopped"
OUTSIDE_RANGE = "outside training range"

STATUSES = (NORMAL, ALARM, NO_DATA, STOPPED, OUTSIDE_RANGE)
