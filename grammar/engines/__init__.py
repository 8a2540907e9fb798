"""The queries, each written once, and the engines that answer them."""
