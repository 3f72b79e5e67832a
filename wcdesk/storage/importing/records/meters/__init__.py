"""Remote meters: their exports, and the weather and groups that go with them."""
