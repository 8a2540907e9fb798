"""Every stat, and the statistics behind them."""
