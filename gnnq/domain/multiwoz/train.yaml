table: train_db.json
kind: train
name: trainID
unique_names: false
constraints: [departure, destination, day, leaveAt, arriveBy]
required: [departure, destination, day]
bins: {leaveAt: [], arriveBy: []}
aliases:
  leaveAt: [departure time, leave, leaving, leaves]
  arriveBy: [arrival time, arrive, arriving, arrives]
transactions:
  book:
    parameters: {people: integer}
