# What a column holds, by the names that people give it. Model-written; the figures are plausible, not statistics.
# A key lists names, and code refers to the first. A name that starts with a subject, such as "pet age", also serves
# as plain "age" in a table about that subject.

# The other words for a subject, and its columns when none are asked for.
subjects:
  customer, client, member, subscriber, shopper, user, lead: id, name, email, city, signup date, plan, spend
  person, people, contact, guest, donor, volunteer: id, name, gender, age, email, phone, city
  employee, staff, worker, colleague: id, name, department, job title, hire date, salary
  patient: id, name, gender, age, diagnosis, admission date, discharge date
  student, pupil: id, name, age, subject, attendance, exam score
  order, sale, purchase, shipment: id, order date, customer, product, quantity, unit price, total, status
  product, item, inventory: sku, name, category, price, stock, rating
  invoice, bill: invoice number, company, invoice date, due date, amount, status
  transaction, payment, expense: id, date, merchant, category, amount, payment method
  booking, reservation, stay: id, guest, room type, check in, check out, nights, price per night, total, status
  ticket, issue, complaint, request: id, opened, customer, topic, priority, agent, status
  pet, animal: id, name, species, breed, age, weight, owner, vaccinated
  dog, puppy: id, name, breed, age, weight, owner, vaccinated
  cat, kitten: id, name, breed, age, weight, owner, vaccinated
  company, business, supplier, vendor, firm: id, name, industry, city, employees, revenue
  car, vehicle: id, make, model, year, fuel, mileage, price
  house, home, property, apartment, flat: id, address, city, type, bedrooms, floor area, price
  book, movie, film, song, album: id, title, genre, year, rating
  review: id, date, customer, product, rating, review
  flight, trip, journey: id, date, origin, destination, delay, fare
  project, task: id, name, owner, start date, due date, budget, status

# Whose name a column may hold. Each of the first kind has a row of their own; the second kind recur.
roles:
  single: >-
    person, people, customer, client, member, subscriber, user, lead, contact, guest, patient, student, pupil,
    employee, staff, worker, passenger, owner, buyer, tenant, applicant, candidate, donor, volunteer, player, athlete,
    parent, guardian, spouse, child, kid, sender, recipient, reviewer, attendee, participant, respondent, cardholder,
    borrower, visitor, resident, kin, holder, requester, traveller, traveler
  recurring: >-
    manager, supervisor, boss, doctor, physician, surgeon, nurse, vet, dentist, teacher, tutor, instructor, professor,
    coach, trainer, agent, rep, representative, salesperson, seller, driver, courier, author, artist, director, actor,
    singer, technician, engineer, cashier, waiter, assignee, approver, host, pilot, chef, ceo, founder, advisor

# Made by people.py.
people:
  - name, full name
  - first name, given name, forename, firstname, nickname, middle name
  - last name, surname, family name, lastname, maiden name
  - gender, sex
  - salutation, honorific
  - email, e mail, email address, e mail address, mail
  - username, user name, login, handle, screen name

# Made by texts.py.
texts:
  - id, identifier, code, number, no, nr, ref, reference, sku, key, serial
  - uuid, guid, token
  - phone, telephone, tel, mobile, cell, fax, phone number, phone no, mobile number, mobile no, cell number, contact number,
    telephone number, tel no, fax number
  - address, street, street address, address line
  - postcode, zip, zip code, zipcode, post code, postal code
  - company, employer, business, organisation, organization, firm
  - brand, supplier, vendor, merchant, manufacturer, publisher, carrier, airline, bank, insurer, provider, sponsor
  - venue, hotel, restaurant, cafe, shop, store, branch, school, university, college, hospital, clinic, warehouse, gym
  - title, book, movie, film, song, album, project, campaign, event, episode, game, headline
  - website, url, link, homepage, web address, domain, site
  - ip, ip address
  - plate, licence plate, license plate, number plate, registration
  - isbn
  - barcode, ean, upc
  - card number, credit card, credit card number
  - ssn, social security number, national id, passport, passport number, tax id
  - iban, account number, bank account
  - password
  - file, filename, file name, photo, image, attachment
  - time, time of day

# Parts of the row's first date.
periods: ["year, year built, vintage", quarter, month, "weekday, day of week, day of the week"]

# Low, typical, high, decimals.
numbers:
  count: [0, 4, 20, 0]
  age: [18, 43, 85, 0]
  employee age: [21, 39, 65, 0]
  student age: [16, 19, 26, 0]
  pet age, dog age, cat age, child age, kid age, car age: [0, 6, 16, 0]
  price, unit price, cost, unit cost, fee, charge, subtotal, rate per hour: [2, 45, 300, 2]
  price per night, nightly rate, room rate, booking price, booking rate, daily rate, fare, airfare: [50, 160, 600, 2]
  total, order total, total price, total cost, total amount, line total, order value, grand total: [5, 180, 1500, 2]
  ? >-
    amount, spend, spending, spent, payment, paid amount, value, bill, expense, donation, refund, deposit, premium,
    claim, commission, bonus, usd, eur, gbp, dollars, euros, money
  : [5, 240, 2000, 2]
  tax, vat, tip, shipping, shipping cost, postage, interest, fine: [0, 8, 40, 2]
  hourly rate, hourly wage, hourly pay, wage: [12, 26, 80, 2]
  rent, monthly rent, mortgage payment: [500, 1400, 4000, -1]
  monthly salary, monthly pay, monthly income: [1800, 4600, 12000, -1]
  income, annual income, earnings, household income: [15000, 56000, 220000, -2]
  balance, savings, debt, loan, loan amount, credit limit, limit, lifetime value, ltv, worth, assets: [0, 9000, 60000, -1]
  revenue, sales, turnover, budget, funding, target, quota, deal size, deal value: [2000, 60000, 400000, -1]
  company revenue, market cap, valuation, gdp: [100000, 8000000, 90000000, -3]
  profit, net income: [-10000, 9000, 60000, -1]
  house price, house value, property value, mortgage: [90000, 340000, 1200000, -3]
  car price, car value: [2500, 19000, 70000, -2]
  quantity, qty, units, items, pieces, basket size, order size, pack size: [1, 3, 12, 0]
  stock, inventory, stock level, on hand, capacity, units sold, sold units: [0, 120, 800, 0]
  employees, headcount, company size, attendees, members, students, users, customers: [3, 140, 2000, 0]
  views, clicks, impressions, likes, followers, downloads, visitors, steps, subscribers, traffic: [0, 4000, 30000, 0]
  population: [5000, 400000, 5000000, -2]
  orders, purchases, visits, calls, tickets, logins, sessions, transactions, reviews, bookings: [0, 6, 40, 0]
  children, kids, dependents, siblings, pets, complaints, claims, goals, errors, defects, absences: [0, 1, 5, 0]
  guests, adults, passengers, people, party size, household size, family size, seats, bathrooms: [1, 2, 5, 0]
  bedrooms, rooms, beds, floor, floors: [1, 3, 6, 0]
  room number, room no, seat, seat number, table number: [101, 250, 499, 0]
  rating, stars, satisfaction, satisfaction score, performance, review score, quality, happiness: [1, 3.7, 5, 0]
  nps, nps score, pain, pain level, stress, stress level, mood: [0, 6.5, 10, 0]
  score, mark, points, exam, test, index: [20, 68, 100, 0]
  credit score: [300, 690, 850, 0]
  gpa: [1.5, 3.1, 4, 2]
  rank, ranking: [1, 50, 100, 0]
  percent, percentage, pct, share, progress, humidity, moisture, occupancy, battery, completion, utilisation: [0, 55, 100, 1]
  rate, margin, discount, growth, ctr, conversion, roi: [0, 10, 40, 1]
  interest rate, apr, inflation, unemployment: [1, 5.5, 15, 2]
  attendance, attendance rate, accuracy, uptime: [55, 90, 100, 1]
  probability, ratio, likelihood, chance, fraction, confidence: [0, 0.4, 1, 2]
  height, height cm: [148, 171, 200, 0]
  height m: [1.48, 1.71, 2, 2]
  height in, height inches: [58, 67, 79, 0]
  weight, weight kg, mass: [45, 76, 130, 1]
  weight lb, weight lbs, weight pounds: [100, 168, 290, 0]
  product weight, order weight, parcel weight, package weight, kg: [0.1, 3, 25, 1]
  dog weight: [4, 19, 45, 1]
  cat weight: [2.5, 4.5, 8, 1]
  bmi: [17, 26, 42, 1]
  blood pressure, bp, systolic, systolic blood pressure, systolic bp: [90, 124, 180, 0]
  diastolic, diastolic blood pressure, diastolic bp: [55, 80, 110, 0]
  heart rate, pulse, bpm: [48, 73, 115, 0]
  cholesterol: [120, 195, 310, 0]
  glucose, blood sugar: [65, 102, 200, 0]
  dose, dosage, mg: [10, 150, 600, -1]
  calories, kcal, energy, kwh, consumption, usage: [50, 500, 1800, 0]
  temperature, temp: [-8, 15, 36, 1]
  temperature f, fahrenheit: [18, 59, 97, 1]
  body temperature, patient temperature: [35.8, 36.9, 39.8, 1]
  rainfall, rain, precipitation, snowfall, wind, wind speed: [0, 9, 60, 1]
  pressure: [975, 1013, 1045, 0]
  exchange rate: [0.6, 1.1, 1.8, 4]
  engine size: [1, 1.8, 5, 1]
  reading, measurement, signal, density, concentration, intensity, metric: [0, 50, 100, 2]
  ph: [5, 7, 9, 1]
  length, width, depth, diameter, thickness, product height, cm, mm, volume, litres, liters, grams: [2, 45, 200, 1]
  distance, km, miles, speed, yield, emissions, voltage: [1, 60, 300, 1]
  altitude, elevation: [0, 450, 3000, 0]
  mileage, odometer: [500, 62000, 220000, -2]
  mpg, fuel economy: [16, 32, 58, 1]
  horsepower, hp, power: [70, 170, 450, 0]
  floor area, area, house size, square metres, square meters, sqm: [28, 105, 320, 0]
  square feet, square footage, sqft, sq ft: [300, 1300, 3800, -1]
  latitude, lat: [-60, 20, 70, 5]
  longitude, lon, lng: [-180, 0, 180, 5]
  shoe size: [35, 41, 47, 0]
  pages, page count: [60, 320, 900, 0]
  nights, length of stay, stay: [1, 4, 14, 0]
  ? >-
    minutes, mins, seconds, duration, delay, wait, wait time, waiting time, response time, resolution time, time spent,
    handling time, lead time, processing time, cooking time, prep time, travel time, screen time, latency
  : [1, 28, 150, 0]
  runtime, running time, book duration: [75, 110, 190, 0]
  hours, hrs, overtime: [0, 22, 60, 1]
  sleep, sleep hours, hours of sleep, hours slept: [4, 7, 10, 1]
  days: [0, 25, 120, 0]
  weeks, months, term, contract length, warranty: [1, 18, 72, 0]
  years, tenure, experience, years of experience, seniority: [0, 6, 25, 0]

# Values without a share split what is left.
choices:
  status, account status: Active 70%, Pending, Inactive
  order status, delivery status, shipping status: Delivered 65%, Shipped, Processing, Cancelled 5%, Returned 4%
  invoice status, payment status: Paid 70%, Sent, Overdue, Draft 4%
  transaction status: Completed 88%, Pending, Failed, Refunded
  booking status: Confirmed 75%, Cancelled, Pending, No-show 3%
  ticket status: Closed 55%, Open, In progress, Waiting
  project status, stage, phase: Not started, In progress 40%, Blocked 8%, Done
  patient status, patient outcome: Discharged 65%, Admitted, Under observation, Transferred 5%
  employee status: Active 85%, On leave, Left
  student status: Enrolled 78%, Graduated, Withdrawn 6%
  product status, availability: In stock 75%, Low stock, Sold out
  marital status: Married 45%, Single 35%, Divorced, Widowed 6%
  employment, employment status, employment type, contract, contract type: Full-time 62%, Part-time, Temporary, Freelance
  outcome, result: Success 60%, Partial, Failure
  plan, subscription, package, tariff: Basic 50%, Standard 32%, Premium
  tier, membership, loyalty, membership level, loyalty level: Bronze 45%, Silver 30%, Gold, Platinum 7%
  segment, customer type, customer category, account type: Consumer 55%, Small business, Enterprise
  priority, severity, urgency, level, risk, impact, difficulty: Low 40%, Medium 40%, High
  region, zone, territory, district, direction: North, South, East, West, Central
  continent: Africa, Asia, Europe, North America, Oceania, South America
  payment method, payment type, method of payment: Card 58%, Bank transfer, Cash, Digital wallet
  shipping method, delivery method, delivery type: Standard 65%, Express, Collection
  channel, source, referrer, referral: Search, Social media, Email, Referral, Direct
  device, platform: Phone 55%, Desktop 35%, Tablet
  browser: Chrome 60%, Safari 20%, Edge, Firefox
  os, operating system: Android, iOS, Windows, macOS, Linux 4%
  colour, color, paint: Black, White, Grey, Blue, Red, Green, Yellow, Brown
  eye colour, eye color: Brown 55%, Blue, Green, Hazel, Grey
  hair colour, hair color: Black, Brown, Blond, Grey, Red 4%
  size: XS 8%, S, M 30%, L, XL 12%
  material: Cotton, Wool, Steel, Wood, Plastic, Glass, Leather
  condition, product condition: New, Like new, Good, Fair, Poor 5%
  grade, letter grade: A 20%, B 35%, C 28%, D 12%, F
  education, degree, education level, qualification: Secondary school 35%, Diploma, Bachelor's 30%, Master's, Doctorate 3%
  subject, course, major, student class: Maths, English, Biology, Chemistry, Physics, History, Art, Computing
  blood type, blood group: O+ 38%, A+ 33%, B+ 10%, O- 7%, A- 6%, AB+ 3%, B- 2%, AB- 1%
  allergy: No known allergy 70%, Penicillin, Peanuts, Pollen, Latex
  symptom: Cough, Fever, Headache, Fatigue, Nausea, Dizziness, Back pain
  insurance, coverage: Public 50%, Private 40%, Uninsured
  industry, sector, company type, company category: Retail, Software, Health care, Finance, Manufacturing, Education, Energy
  genre, book category, book type: Drama, Comedy, Mystery, Romance, Science fiction, Fantasy, History
  cuisine: Italian, Indian, Japanese, Mexican, Thai, French, Greek
  dish, meal, food: Pizza, Curry, Salad, Noodles, Burger, Soup, Tacos
  drink, beverage: Coffee, Tea, Juice, Water, Lemonade
  flavour, flavor: Vanilla, Chocolate, Strawberry, Lemon, Mint, Caramel
  fruit, crop: Apples, Pears, Grapes, Oranges, Cherries, Plums
  diet: Omnivore 70%, Vegetarian, Vegan, Pescatarian
  hobby, interests, activity: Reading, Cycling, Cooking, Gardening, Music, Hiking, Photography
  sport: Football, Tennis, Swimming, Basketball, Running, Cricket
  skill: Writing, Spreadsheets, Negotiation, Design, Programming, Planning
  room type, room, booking type: Single, Double 45%, Twin, Family, Suite 6%
  house type: Apartment 40%, Terraced, Semi-detached, Detached, Bungalow 6%
  transaction type: Purchase 70%, Transfer, Withdrawal, Refund 5%
  transaction category: Groceries, Travel, Eating out, Utilities, Rent, Health, Entertainment
  topic, reason, issue, problem, ticket category, ticket type, ticket subject: Billing, Delivery, Login, Faulty item, Refund, Other
  fuel, fuel type: Petrol 50%, Diesel, Hybrid, Electric
  transmission, gearbox: Automatic 60%, Manual
  transport, commute, mode: Car 45%, Bus, Train, Bicycle, Walking
  cabin, flight class, travel class: Economy 78%, Premium economy, Business, First 2%
  weather: Sunny, Cloudy, Rain, Windy, Fog 6%, Snow 4%
  season: Spring, Summer, Autumn, Winter
  shift: Morning, Afternoon, Night 20%
  frequency, billing cycle: Weekly, Monthly 55%, Quarterly, Yearly
  age group, age band, age range: 18-24, 25-34, 35-44, 45-54, 55-64, 65+
  dog breed: Labrador, Beagle, Poodle, Border collie, Dachshund, Mixed 25%
  cat breed: Siamese, Maine Coon, Ragdoll, Bengal, Mixed 40%
  purpose: Home, Car, Education, Business, Travel, Other
  time zone, timezone: UTC-8, UTC-6, UTC-5, UTC, UTC+1, UTC+5:30, UTC+10
  card type: Debit 55%, Credit, Prepaid 6%
  answer, response, agreement: Strongly agree, Agree 35%, Neutral, Disagree, Strongly disagree 6%
  pet name, dog name, cat name: Bella, Max, Luna, Milo, Coco, Rocky, Daisy, Oscar, Pepper, Ziggy, Nala, Teddy, Willow, Biscuit, Maple, Otis
  ? notes, note, description, details, remarks, message, summary, text, bio, memo
  : >-
    Nothing to add, Follow up next week, Details checked and confirmed, Waiting for a reply, Updated after a call,
    Needs a second look, Copied from the old system, Prefers to be contacted in the morning

# The share that say yes.
flags:
  active, paid, verified, confirmed, completed, approved, delivered, resolved, passed, vaccinated, insured: 0.8
  available, in stock, employed, satisfied, on time, recommend, consent, attended, renewed, enabled, retained: 0.75
  subscribed, newsletter, opt in, opted in, married, remote, online, returning, repeat, parking, garden, neutered: 0.45
  churn, churned, attrition, smoker, smoking, late, overdue, vip, urgent, converted, promoted, diabetic, vegan: 0.18
  cancelled, canceled, returned, refunded, fraud, fraudulent, default, defaulted, defective, spam, deleted: 0.06

# Dates come in the order of their stages. Two more numbers are the fewest and the most days after the one before;
# without them a date falls anywhere between that one and today.
dates:
  birth, born, dob, birthday, birthdate: [0]
  ? >-
    date, day, timestamp, datetime, signup, sign up, signed up, joined, join, registered, hire, hired, created, opened,
    ordered, booked, issued, enrolled, enrolment, enrollment, published, released, founded, posted, submitted, since
  : [1]
  start, started, begin, check in, checkin, arrival, admission, admitted, appointment: [2, 1, 45]
  ship, shipped, dispatch, dispatched, sent: [2, 0, 4]
  check out, checkout, departure, discharge, discharged: [3, 1, 14]
  delivery, closed, close, resolution, completion date, return date: [3, 1, 10]
  due, deadline: [3, 14, 60]
  payment date, paid date, date paid, paid on: [3, 0, 45]
  end, ended, finish, termination, leaving, exit, cancellation, last, latest, updated, modified: [4]
  expiry, expiration, expires, renewal, next: [5, 180, 1460]

# Columns that belong together take their values from one line. A number is typical: rows vary around it.
records:
  place:
    fields:
      - city, town, location, hometown, place, origin, destination, office, birthplace
      - state, province, county
      - country, nation, nationality, market
      - currency, currency code
      - country code
      - language
    lines: |
      New York | New York | United States | USD | US | English
      Los Angeles | California | United States | USD | US | English
      San Diego | California | United States | USD | US | English
      Chicago | Illinois | United States | USD | US | English
      Houston | Texas | United States | USD | US | English
      Austin | Texas | United States | USD | US | English
      Phoenix | Arizona | United States | USD | US | English
      Philadelphia | Pennsylvania | United States | USD | US | English
      Seattle | Washington | United States | USD | US | English
      Denver | Colorado | United States | USD | US | English
      Boston | Massachusetts | United States | USD | US | English
      Miami | Florida | United States | USD | US | English
      London | England | United Kingdom | GBP | GB | English
      Manchester | England | United Kingdom | GBP | GB | English
      Leeds | England | United Kingdom | GBP | GB | English
      Glasgow | Scotland | United Kingdom | GBP | GB | English
      Cardiff | Wales | United Kingdom | GBP | GB | English
      Toronto | Ontario | Canada | CAD | CA | English
      Vancouver | British Columbia | Canada | CAD | CA | English
      Montreal | Quebec | Canada | CAD | CA | French
      Sydney | New South Wales | Australia | AUD | AU | English
      Melbourne | Victoria | Australia | AUD | AU | English
      Berlin | Berlin | Germany | EUR | DE | German
      Munich | Bavaria | Germany | EUR | DE | German
      Hamburg | Hamburg | Germany | EUR | DE | German
      Paris | Île-de-France | France | EUR | FR | French
      Lyon | Auvergne-Rhône-Alpes | France | EUR | FR | French
      Madrid | Madrid | Spain | EUR | ES | Spanish
      Barcelona | Catalonia | Spain | EUR | ES | Spanish
      Rome | Lazio | Italy | EUR | IT | Italian
      Milan | Lombardy | Italy | EUR | IT | Italian
      Amsterdam | North Holland | Netherlands | EUR | NL | Dutch
      Mumbai | Maharashtra | India | INR | IN | Marathi
      Delhi | Delhi | India | INR | IN | Hindi
      São Paulo | São Paulo | Brazil | BRL | BR | Portuguese
      Guadalajara | Jalisco | Mexico | MXN | MX | Spanish
  product:
    fields:
      - product, item, article, goods
      - product category, order category, item category, product type, product line
      - product price
    lines: |
      Headphones | Electronics | 79.0
      Keyboard | Electronics | 49.0
      Monitor | Electronics | 219.0
      Phone charger | Electronics | 19.0
      Desk lamp | Home | 34.0
      Kettle | Home | 39.0
      Frying pan | Home | 29.0
      Bath towel | Home | 15.0
      Rain jacket | Clothing | 89.0
      T-shirt | Clothing | 18.0
      Jeans | Clothing | 59.0
      Running shoes | Sport | 95.0
      Yoga mat | Sport | 27.0
      Water bottle | Sport | 14.0
      Notebook | Stationery | 6.0
      Fountain pen | Stationery | 32.0
      Coffee beans | Food | 12.0
      Olive oil | Food | 9.0
  job:
    fields:
      - job title, job, role, position, occupation, profession, employee title, person title, customer title
      - department, dept, division, team
      - salary, pay, annual salary, compensation
    lines: |
      Software engineer | Engineering | 98000
      Test engineer | Engineering | 76000
      Engineering manager | Engineering | 135000
      Account executive | Sales | 72000
      Sales assistant | Sales | 38000
      Marketing specialist | Marketing | 58000
      Designer | Marketing | 66000
      Accountant | Finance | 68000
      Financial analyst | Finance | 79000
      Recruiter | Human resources | 56000
      Support agent | Support | 41000
      Support lead | Support | 57000
      Warehouse operative | Operations | 35000
      Operations manager | Operations | 84000
  pet:
    fields: ["species, animal, pet, pet type, pet category", breed, pet weight]
    lines: |
      Dog | Labrador | 31.0
      Dog | Beagle | 11.0
      Dog | Poodle | 21.0
      Dog | Border collie | 17.0
      Cat | Siamese | 4.0
      Cat | Maine Coon | 7.0
      Cat | British Shorthair | 5.0
      Rabbit | Holland Lop | 1.6
  car:
    fields: ["make, car, vehicle, car brand, car manufacturer", "model, car name", "body type, car type"]
    lines: |
      Toyota | Corolla | Sedan
      Toyota | RAV4 | SUV
      Ford | Fiesta | Hatchback
      Ford | Ranger | Pickup
      Honda | Civic | Sedan
      Volkswagen | Golf | Hatchback
      Volkswagen | Tiguan | SUV
      Kia | Sportage | SUV
  illness:
    fields:
      - diagnosis, disease, illness, patient condition, medical condition
      - ward, specialty, speciality, patient department
      - medication, medicine, drug, treatment, prescription
    lines: |
      Hypertension | Cardiology | Amlodipine
      Heart failure | Cardiology | Furosemide
      Asthma | Respiratory | Salbutamol
      Pneumonia | Respiratory | Amoxicillin
      Type 2 diabetes | Endocrinology | Metformin
      Migraine | Neurology | Sumatriptan
      Broken wrist | Orthopaedics | Paracetamol
  opinion:
    fields: ["review, comment, feedback, opinion, testimonial, review text", sentiment, rating]
    lines: |
      Better than I expected, and very quick. | Positive | 5
      Excellent from start to finish. | Positive | 5
      I have already recommended it to a friend. | Positive | 5
      Good value for the money. | Positive | 4
      Friendly people, with one small hiccup. | Positive | 4
      Does what it should. | Positive | 4
      Fine, but nothing special. | Neutral | 3
      Some parts were good and some were not. | Neutral | 3
      It took far too long. | Negative | 2
      Not what was promised, and nobody answered me. | Negative | 1

# Each country's other names, and the Faker locale of its people and streets.
countries:
  United States, US, USA, America: en_US
  United Kingdom, UK, Britain, Great Britain: en_GB
  Canada: en_CA
  Australia: en_AU
  Germany: de_DE
  France: fr_FR
  Spain: es_ES
  Italy: it_IT
  Netherlands, The Netherlands, Holland: nl_NL
  India: en_IN
  Brazil: pt_BR
  Mexico: es_MX
