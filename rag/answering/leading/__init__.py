"""With a model: it understands and looks further, while code fetches, computes and checks."""
