name: Search finds a user by name
login: login.yaml
steps:
  - fill: Search
    value: Grace
  - expect: row "Grace Hopper"
  - expect_no: row "Alan Turing"
