MARKUP = "</script><!--<img src=x onerror=injected=1><b id=injected>{{7*7}}\x1b[2J\u202e"
TARGET = "+</title><script>alert(1)</script>\x1b[31m"
