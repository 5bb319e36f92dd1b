"""Forecasts of Algorithm 1 beyond any run, from a model of its parsing tree (docs/forecast.md)."""

from lzproofs.forecasting.forecasts import forecast, forecast_curve
from lzproofs.forecasting.results import Forecast, ForecastCurve

__all__ = ["Forecast", "ForecastCurve", "forecast", "forecast_curve"]
