"""What is known of the data's errors, and how it changes the residuals."""
