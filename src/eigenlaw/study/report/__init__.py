"""The claims file and the HTML report."""
