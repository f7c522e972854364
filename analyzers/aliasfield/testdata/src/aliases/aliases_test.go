package aliases

func tweak(s *setByTest) { s.limit = 1 }
