# An invented town with hotels, restaurants, trains and taxis.
domains:
  hotel: city/hotel.yaml
  restaurant: city/restaurant.yaml
  train: city/train.yaml
  taxi: city/taxi.yaml
links:
  hotel.area: [restaurant.area]
  restaurant.area: [hotel.area]
  restaurant.people: [hotel.people, train.people]
  taxi.departure: [hotel.name, restaurant.name]
  taxi.destination: [restaurant.name, hotel.name]
