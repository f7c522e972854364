module example.test/runner

go 1.27
