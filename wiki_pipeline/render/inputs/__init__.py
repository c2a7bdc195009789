"""Tables in; out comes what each page is to show, chosen and ordered but not yet worded."""
