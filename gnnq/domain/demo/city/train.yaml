table: trains.csv
kind: train
constraints: [departure, destination, leaves, arrives]
required: [departure, destination]
where: [cancelled=no]
aliases: {leaves: [departure time, leave, leaving], arrives: [arrival time, arrive, arriving]}
transactions:
  book:
    parameters: {people: integer, class: [first, second]}
