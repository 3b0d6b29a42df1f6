image: nginx
tag: "1.27"
replicas: 3
greeting: hello
