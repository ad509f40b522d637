/** Spellings of a secret in a text. `§` stands for the secret. */
const lines = (text: string): string[] =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('ˋ', '`').replaceAll('＄', '$'));

/** The secret is in quotes or alone in its place, so it may hold spaces and any punctuation. */
export const ENCLOSED = lines(String.raw`
password = "§"
db_password: str = "§"
password: Optional[str] = '§'
password: SecretStr = SecretStr("§")
const dbPassword: string = '§';
password := "§"
var password string = "§"
const PASSWORD: &str = "§";
let password = String::from("§");
private static final String PASSWORD = "§";
public string Password { get; set; } = "§";
Dim password As String = "§"
char password[] = "§";
#define WIFI_PASSWORD "§"
'password' => '§',
:password => "§"
$password = '§';
define('DB_PASSWORD', '§');
password <- "§"
os.environ["DB_PASSWORD"] = "§"
os.getenv("DB_PASSWORD", "§")
os.environ.setdefault('DB_PASSWORD', '§')
process.env.DB_PASSWORD ?? '§'
const password = process.env.DB_PASSWORD || "§";
ENV.fetch("DB_PASSWORD") { "§" }
os.Setenv("DB_PASSWORD", "§")
$env:DB_PASSWORD = "§"
props.put("password", "§");
dataSource.setPassword("§");
builder.password("§").build()
connect(host="db", password="§", port=5432)
if (password === '§') {
requests.get(url, auth=("ann", "§"))
HTTPBasicAuth('ann', '§')
server.login("ann", "§")
{"user":"ann","password":"§"}
{'password': '§', 'port': 1}
[database]⏎password = "§"⏎port = 1
password = """§"""
password: '§' # rotate me
password: |⏎  §⏎port: 1
db:⏎  password: >-⏎    §⏎  port: 1
- name: DB_PASSWORD⏎  value: "§"
{"name": "DB_PASSWORD", "value": "§"}
variable "db_password" {⏎  type = string⏎  default = "§"⏎}
export DB_PASSWORD='§'
ENV DB_PASSWORD="§"
tool --password "§" --verbose
["run", "--password", "§"]
mysql -u root -p'§' shop
sshpass -p '§' ssh host
echo "§" | docker login -u ann --password-stdin
ConvertTo-SecureString "§" -AsPlainText
CREATE USER ann WITH PASSWORD '§';
ALTER ROLE ann ENCRYPTED PASSWORD '§' VALID UNTIL 'infinity';
CREATE USER 'ann'@'%' IDENTIFIED BY '§';
CREATE LOGIN ann WITH PASSWORD = N'§';
<add key="DbPassword" value="§" />
<user name="ann" password="§"/>
**Password:** ˋ§ˋ
My password is "§", if that helps.
The password is “§”.
| User | Password | Role |⏎|---|---|---|⏎| ann | ˋ§ˋ | admin |
`);

/** The secret is a password of one word, which may hold punctuation. */
export const BARE = lines(String.raw`
**Password:** §
**Password**: §
- **Admin password:** § (temporary)
*Password:* §
__Password__: §
<b>Password:</b> §<br>
Password: **§**
1. Username: ann⏎2. Password: §⏎3. Log in
Password - §
Password (staging): §
Password for the staging database: §
Password:⏎§
Password:⏎ˋˋˋ⏎§⏎ˋˋˋ
| Password | § |
| **Password** | § | rotate monthly |
| Setting | Value |⏎| --- | --- |⏎| User | ann |⏎| Password | § |
| User | Password |⏎| --- | --- |⏎| ann | § |
user,password,role⏎ann,§,admin
my password is §
My password is §. Can you log in?
The password for the admin account is § and it expires soon.
Your temporary password is: §
I changed my password to § yesterday.
The password has been reset to §.
Log in with password § please.
Use § as the password.
§ is my password
user ann, pw §
Mein Passwort ist §
密码：§
DB_PASSWORD=§⏎PORT=1
DB_PASSWORD_PROD=§
PGPASSWORD=§ psql -h db
spring.datasource.password=§
password = §
db:⏎  password: §⏎  port: 1
password: § # rotate me
env:⏎  - name: DB_PASSWORD⏎    value: §⏎  - name: PORT⏎    value: "1"
ENV DB_PASSWORD §
docker run -e MYSQL_ROOT_PASSWORD=§ mysql
kubectl create secret generic db --from-literal=password=§
tool --password § --verbose
tool --db-password=§
mysql -u root -p§ shop
mysqldump -h db -p§
docker login -u ann -p § registry.example.test
redis-cli -a § ping
sqlcmd -S db -U sa -P §
curl -u ann:§ https://example.test
machine example.test login ann password §
requirepass §
Server=db;User Id=sa;Password=§;Encrypt=true
host=db password=§ dbname=shop
postgres://ann:§@db.example.test:5432/shop
mongodb+srv://ann:§@cluster0.example.test/shop?retryWrites=true
redis://:§@cache
ann:§@tcp(db:3306)/shop
<password>§</password>
<key>Password</key>⏎<string>§</string>
<tr><td>Password</td><td>§</td></tr>
`);

/** The secret is a random key of no known shape. */
export const KEYED = lines(String.raw`
api_key: str = "§"
apiKey := "§"
**API key**: §
| API key | § |
| Service | API Key |⏎|:--|:--|⏎| Search | § |
os.environ["AZURE_API_KEY"] = "§"
client = Client(api_key='§')
api_keys = ["§"]
headers["Authorization"] = "Bearer §"
req.Header.Set("X-Api-Key", "§")
Authorization: Bearer §
Authorization: Token §
curl -H "x-api-key: §" https://example.test
Ocp-Apim-Subscription-Key: §
https://example.test/?page=2&access_token=§&x=1
https://example.test/?key=§
https://§@example.test/repo.git
https://example.test/?next=%2F%3Ftoken%3D§%26a%3D1
token: ＄{API_TOKEN:-§}
//registry.example.test/:_authToken=§
aws configure set aws_secret_access_key §
AccountName=shop;AccountKey=§;EndpointSuffix=example.test
WEATHER_KEY=§
Here is my API key: §
My Deepgram key is §.
The token is §, keep it safe.
the client secret is §
Use the token § for now.
### API key⏎⏎§
secret_key_base: §
`);

/** Texts in which nothing may be found. */
export const HARMLESS = lines(String.raw`
the secret is patience
Here is the secret: patience.
The secret to good bread is time.
The answer used 4096 tokens, and max_tokens=4096.
The token is expired. The token limit is 128000.
Unexpected token: }
My password is wrong. The password is incorrect, and the password was changed yesterday.
The password is case-sensitive.
The password is stored using bcrypt hashing.
Your password must be at least 8 characters long.
Password: must contain a digit
Password: required
I forgot my password and need to reset it.
Reset your password at https://example.test/reset
The key is consistency. The key point: practice.
The bearer of this Basic Subscription forgot the password.
Your boarding pass is ready. Boarding pass: printed
Cookie: a small sweet biscuit
password = input("Password: ")
password = getpass.getpass()
api_key = os.environ["OPENAI_API_KEY"]
api_key = os.getenv("OPENAI_API_KEY")
apiKey: process.env.API_KEY,
connect(user=user, password=password)
self.api_key = api_key
const token = await getToken();
def login(user: str, password: str) -> bool:
api_key: Optional[str] = None
password: z.string().min(8)
interface Login { password: string; token?: string }
password VARCHAR(255) NOT NULL,
url = "https://example.test/?token=" + token
password: ＄{DB_PASSWORD}
token: ＄{{ secrets.GITHUB_TOKEN }}
password: "{{ vault_password }}"
export API_KEY=$API_KEY
API_KEY=<your-api-key>
api_key = "YOUR_API_KEY"
OPENAI_API_KEY=sk-...
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
Authorization: Bearer $TOKEN
Authorization: Bearer YOUR_TOKEN
headers = {"Authorization": f"Bearer {token}"}
password: ********
password: [REDACTED]
DB_PASSWORD=⏎PORT=5432
postgres://ann:＄{DB_PASSWORD}@db.example.test/shop
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db⏎      key: password
private_key: /etc/ssl/server.pem
PWD=/home/ann/shop
fetch(url, { credentials: 'include' })
["name", "password", "email"]
<input type="password" name="password"><label for="password">Password</label>
| Field | Type |⏎|---|---|⏎| password | string |⏎| token | The session's token |
| Test | Pass |⏎|---|---|⏎| login | yes |
mysql -u root -p shop
docker run -p 8080:80 -u 1000:1000 nginx
mkdir -p build/out
https://example.test:8443/@ann?q=1
ssh://git@example.test/repo and git@example.test:team/repo.git
npm install react@18.2.0 @types/node@latest
logo@2x.png
See task-management-overview-2027 and sk-learn-compatible-estimators.
idempotency key: 9f8b7c6d5e4f3a2b1c0d9e8f7a6b5c4d
550e8400-e29b-41d4-a716-446655440000
commit 48c4801f9b2d3e4a5b6c7d8e9f0a1b2c3d4e5f60
2027-01-02T14:02:29.123+01:00 and 01.02.2027 10:30 and 02/01/2027 09:15
1798898549123 1798898549123456 20270102140229
version 10.15.7.1024 at 192.168.100.200
Order 112-3456789-1234567, order #4111111111111111, ORD-415-555-2671
Tracking number: 9400 1118 9922 3197 4284 90 or 1Z999AA10123456784
{"order_id": "4111111111111111", "invoice": "123-45-6789"}
4111 1111 1111 1112
DE89 3704 0044 0532 0130 01
0.4111111111111111 and +40.712776, -74.005974 and +1234567.89
ISBN 978-0-306-40615-7 and 0-306-40615-2
ZIP 02134-1234, 1 000 000 000 people, $1,234,567.89
credit_card_4421486 and gift_card_8190333, ending in 7447
`);
