"""Holiday lists and working days, from the calendars that documents hold."""
