"""Reference data: known services, payment platforms and exchange rates. Start at `services.py`."""
