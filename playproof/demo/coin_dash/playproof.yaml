# One small level needs less than the usual minute.
autoplay: {seconds: 10}
