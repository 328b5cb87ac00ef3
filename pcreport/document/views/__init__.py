"""What each section prints, picked from the results as plain data. Templates only format it."""
