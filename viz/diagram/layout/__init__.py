"""Where each box and arrow goes."""
