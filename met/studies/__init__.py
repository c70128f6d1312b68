"""Four studies of full morphology: agreement, making gold, tagging and entities. The core never imports them."""
