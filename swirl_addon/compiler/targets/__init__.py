"""What a program becomes, apart from nodes: numpy, shader text and driver expressions."""
