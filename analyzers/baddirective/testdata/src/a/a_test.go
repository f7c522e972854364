package a

//evalvet:seams
var registry []func()
