"""From bytes to cells to a table: numbers, units and dates as people write them."""
