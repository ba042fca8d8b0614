name: Deleting a user asks first, and removes that user
login: login.yaml
exclusive: users
vars:
  email: temp-${unique}@example.test
setup:
  - request: POST /api/users
    body: {name: "Temp ${unique}", email: "${email}"}
teardown:
  - request: DELETE /api/users?email=${email}
steps:
  - open: /users
  - click: button "Delete Temp ${unique}"
  - click: button "Cancel"
  - expect: row "${email}"
  - click: button "Delete Temp ${unique}"
  - click: button "Delete"
  - expect: User deleted
  - expect_no: row "${email}"
