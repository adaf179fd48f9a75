kind: taxi
aliases: {leaves: [departure time, leave, leaving], arrives: [arrival time, arrive, arriving]}
transactions:
  book:
    parameters: {departure: text, destination: text, leaves: time, arrives: time}
    one_of: [leaves, arrives]
