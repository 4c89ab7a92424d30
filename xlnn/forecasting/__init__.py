"""Forecasting from a table's time: its calendar, its trend, and the periods to come."""
