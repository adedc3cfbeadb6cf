"""English wordnets other than 3.0. They borrow its models, and add one for their new senses."""
