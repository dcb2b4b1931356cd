"""What differs by language and country: amounts, dates, billing words, translations, the service catalogue."""
