"""Five sentiment-classification papers, re-run on real reviews."""
