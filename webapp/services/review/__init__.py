"""What a person does to a crawler that runs: review, corrections, new marks and versions."""
