kind: taxi
aliases:
  leaveat: [departure time, leave, leaving]
  arriveby: [arrival time, arrive, arriving]
transactions:
  book:
    parameters: {departure: text, destination: text, leaveat: time, arriveby: time}
    one_of: [leaveat, arriveby]
