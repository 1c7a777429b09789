# Perfect code on the best schedules, perfect protocols, and a host that takes no time.
source: "no real software does as well"
routines: []
