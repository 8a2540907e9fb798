"""Stats that several diagnostics share, and the statistics behind them."""
