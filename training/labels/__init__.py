"""Building the shipped sentiment model: the data, the teacher and the student that learns from both."""
