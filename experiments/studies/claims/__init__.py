"""Each claim of the two papers, judged by the stored results of the other studies."""
