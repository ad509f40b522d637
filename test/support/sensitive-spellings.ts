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
> **Note:** the root password is now ˋ§ˋ — don't share it
ˋDB_PASSWORDˋ: ˋ§ˋ
"password" : "§"
password:"§"
val password: String = "§"
let password: String? = "§"
password: Final[str] = "§"
password: str = Field(default="§")
password: Annotated[str, Field(min_length=8)] = "§"
self._password = '§'
password = (⏎    "§"⏎)
Password: aws.String("§"),
config :app, password: "§"
(def password "§")
{:password "§"}
$password = ConvertTo-SecureString '§' -AsPlainText -Force
<property name="password" value="§"/>
<input type="password" name="pwd" value="§">
SET PASSWORD FOR 'ann'@'%' = '§';
UPDATE users SET password = '§' WHERE id = 1;
INSERT INTO users (name, password) VALUES ('ann', '§');
mysqladmin -u root password '§'
page.fill('#password', '§')
await page.getByLabel('Password').fill('§');
driver.find_element(By.ID, "password").send_keys("§")
cy.get('#password').type('§')
The new password will be "§".
password is: "§"
User(name='ann', password='§')
adminPass = '§'
secret_key = b'§'
| **DB password** | ˋ§ˋ |
"user";"password"⏎"ann";"§"
export const DB_PASSWORD = '§' as const;
private readonly password?: string = "§";
static let password = "§"
const char *password = "§";
std::string password{"§"};
std::string password("§");
password: &'static str = "§";
String password = System.getenv().getOrDefault("DB_PASSWORD", "§");
var pwd = Environment.GetEnvironmentVariable("DB_PASSWORD") ?? "§";
password = os.environ.get("PGPASS") or "§"
env('DB_PASSWORD', '§')
config["db"]["password"] = "§"
cfg[:password] = '§'
user, password = "ann", "§"
parser.add_argument("--password", default="§")
password = base64.b64decode("§")
DriverManager.getConnection(url, "ann", "§")
password:   '§'
{"key":"password","type":"string","value":"§"}
export PGPASSWORD=$'§'
psql "host=db password='§'"
CREATE USER ann PASSWORD='§';
create user ann with encrypted password '§';
db.createUser({user: "ann", pwd: "§"})
Error: authentication failed for password '§'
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
ok so the wifi password's § lol
creds: admin / §
password -> §
| 3 | DB_PASSWORD | § | prod |
- ˋpasswordˋ – §
PASSWORD⏎§⏎
password =⏎  "§";
net user ann § /add
- value: §⏎  name: DB_PASSWORD
amqps://ann%40corp:§@mq.example.test
smtp://ann@example.com:§@smtp.example.com:587
mysql --user=root --password=§ shop
keytool -storepass § -list
java -Ddb.password=§ -jar app.jar
Connect-Db -Password §
smbclient //host/share -U ann%§
wget --http-password=§ url
AUTH §
Sure! It's §, that's the password.
I tried the password § but it failed
[password] §
Password    §
PASSWORD_ADMIN=§
passwordForDb = "§"
DB_PW=§
**Password**⏎§
Q: What is the password? A: §
user: ann pass: §
hey can u log in for me? user is bob and pass is §
bob's password → §
Temp pw: §
root pw is §
Use password=§ when prompted
Enter § when it asks for the password
* **Master password** — §
Password | §
| Variable | Default | Description |⏎|---|---|---|⏎| ˋDB_PASSWORDˋ | ˋ§ˋ | The password |
password = os.getenv("DB_PW", "§")
flag.String("password", "§", "the password")
@Value("＄{db.password:§}")
[("user","ann"),("password","§")]
mysql -h db \⏎  -u root \⏎  -p§
mongosh -u ann -p §
az login -u ann -p §
http -a ann:§ x.test
git clone https://ann:§@git.example.test/a.git
ftp://ann:§@10.0.0.1/
sqlplus scott/§@orcl
psk="§"
ann / § (username / password)
pass: §
Login: admin / Password: §
username=ann&password=§&remember=1
**DB_PASSWORD** = §
Password:	§
password:§
set password=§
set "DB_PASSWORD=§"
ARG DB_PASSWORD=§
    environment:⏎      - POSTGRES_PASSWORD=§
stringData:⏎  admin-password: §
password: !!str §
password: >⏎  §
<property name="hibernate.connection.password">§</property>
<Password><![CDATA[§]]></Password>
<wsse:Password Type="PasswordText">§</wsse:Password>
jdbc:postgresql://db/shop?user=ann&password=§&ssl=true
The password, which I set yesterday, is §.
Password for user ann is §
my pwd is §
Password is §
Your one-time password is §
The password you need is §
The admin's password: §.
passwd: §
Passwort: §
Le mot de passe est §
la contraseña es §
mot de passe : §
Пароль: §
パスワードは§です
map[password:§ user:ann]
{Name:ann Password:§}
password=§, user=ann
Password..........: §
level=info msg="login" password=§ ok=true
Content-Disposition: form-data; name="password"⏎⏎§⏎--b
{&quot;password&quot;:&quot;§&quot;}
{\u0022password\u0022:\u0022§\u0022}
%7B%22password%22%3A%22§%22%7D
🔑 Password: §
My password: § — please keep it safe
**Passphrase:** *§*
|Password|§|
 id | email | password⏎----+-------+---------⏎  1 | ann | §
+----+----------+⏎| id | password |⏎+----+----------+⏎|  1 | § |⏎+----+----------+
USER   PASSWORD⏎ann    §
<table><tr><th>User</th><th>Password</th></tr><tr><td>ann</td><td>§</td></tr></table>
<p><strong>Password</strong>: <code>§</code></p>
password: |-⏎⏎  §
- {name: DB_PASSWORD, value: §}
- name: DB_PASSWORD⏎  # rotated monthly⏎  value: §
ParameterKey=DBPassword,ParameterValue=§
helm install db --set auth.rootPassword=§
terraform apply -var 'db_password=§'
curl --user "ann:§" https://x.test
curl -d "password=§" https://x.test
curl -F password=§ https://x.test
wpa_passphrase=§
X-Auth-Password: §
2027-01-02 INFO login attempt user=ann password=§ ip=10.0.0.1
the password is, I think, §
The password was set as §
Password is set to: §
Our Wi-Fi password here is §
The current password on the staging box is §.
Your username is ann and your password is §.
Old password: §
password (again): §
PASSWORD IS §
The password was changed to §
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
Proxy-Authorization: Negotiate §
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
Pass ˋsync: trueˋ to the [cookie object](#cookie-object).
<Buffer 08 00 00 00 00>
tool -u http://localhost:8080/logs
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
The password field is required.
Password: at least 12 characters, one uppercase letter.
A password manager like 1Password or Bitwarden helps.
Two-factor auth (2FA) is recommended, and auth v2.1.0 ships soon.
The token is valid for 3600 seconds.
The token costs $0.002 per 1K.
Token: The smallest unit of text.
Tokens: 1,234 in, 567 out
token: 4096
Secret Santa is on 2027-12-20.
The secret ingredient: love.
**Secret:** Let the dough rest overnight.
The API key is invalid or missing.
Get your API key from https://platform.example.test/keys
API key: see the dashboard
Error: Invalid API key provided.
Authorization: pending manager approval
Prior authorization is required for CPT-99213.
Authorization code: A1B2C3
The password policy was updated in v2.3.1.
Password reset link sent at 10:45am.
Password last changed: 2026-11-03
password_min_length: 12
The pass rate is 98.5% and the second pass took 120ms.
First pass: cleanup
PASS src/app.test.ts (5.2s)
--- PASS: TestLogin (0.00s)
pass: 12, fail: 0
try:⏎    pass⏎except ValueError:⏎    pass
pass⏎⏎foo(bar1)
if not password:⏎    raise ValueError("password is required")
if token is None:⏎    return None
if password == confirm_password:
token = response.json()["access_token"]
token = jwt.encode(payload, SECRET_KEY, algorithm="HS256")
for token in tokens: print(token.text)
const { password, email } = req.body;
const [password, setPassword] = useState('');
password: hashedPassword,
token = tokens[i]
password = bcrypt.hashpw(pw, salt)
secret = client.get_secret("db-prod-1")
import { auth } from "./auth";
from auth import login
import jwt from 'jsonwebtoken';
"jwt": "^9.0.2", "cookie": "0.6.0"
auth: true
Args:⏎    password (str): The user's password.⏎    token: Access token for the API.
@param password the user's password
The key is 42. Press the key F12.
The primary key is user_id.
password TEXT NOT NULL
See src/auth/token.ts:42 and auth.py:17
POST /api/v1/auth HTTP/1.1
GET /oauth/token 200 12ms
Your boarding pass for HAT069 is ready. Boarding pass HAT069 is attached.
The day pass is $25.00.
The cookie is chocolate-chip.
The password is the same as before.
The password is hashed with SHA-256.
My password is too long!
The password is something only you know.
What if the password is compromised?
A good password is memorable.
The password is text, not a number.
credentials: MD, PhD
Bearer tokens are common. Use Bearer authentication.
Basic Auth is simple. Basic HTML5 and Basic JavaScript.
Flight 1234 departs 2024-05-20 at 06:00.
Case 2027-001-1234, PO 450-123-4567
values: 100 200 3000 400
[0.12 0.345 0.6789]
12 34 56 78 90 12
size 1024 2048 4096 8192
Invoice number 0123 456789
transaction_id: 5555555555554444
tweet 1790123456789012345
at 1749650243 the job ran
UTC+0530 2027
@@ -100,7 +100,12 @@
user@host:~$ ls
actions/checkout@v4.1.1 and image@sha256:abcd
secretName: db-credentials
tokenizer = AutoTokenizer.from_pretrained("gpt2"); pad_token = "<pad>"; unk_token="[UNK]"
To reset your password, click "Forgot password" on the login page.
Click "Change Password" and then "Save".
The error was "Invalid password" again.
throw new Error('Missing token: ' + name);
console.log("token:", token);
print(f"Password: {password}")
logger.info("token=%s", token)
password = request.form["password"]
password=form.password.data
token = auth_header.split(" ")[1]
secret = random.randint(1, 100)
self.token = None
auth = HTTPBasicAuth(user, password)
auth = tweepy.OAuthHandler(key, secret)
credentials = service_account.Credentials.from_service_account_file(path)
api_key=settings.OPENAI_API_KEY
token = t
let token: Token = next();
password: Yup.string().required()
password: { type: String, required: true }
password:⏎  type: string⏎  format: password
"password": {"type": "string"}
token: ID!
password = models.CharField(max_length=128)
Type your password, then press Enter.
The password must contain 1 uppercase, 1 number & 1 symbol.
Passwords: never reuse them.
Password strength: weak
Password expires in 90 days.
The password is 12 characters long.
Each token is about 4 characters.
Price per token: $0.00002
Auth: OAuth 2.0 with PKCE
Authentication is handled by Auth0.
The secret is out.
Victoria's Secret 2027 catalog
Top secret: do not share
The secret is 100% butter.
The Chamber of Secrets (1998)
A JWT is base64url-encoded.
Use a JWT (RFC7519) here.
OTP is sent via SMS.
Cookie Monster's cookie is $3.
API key management is hard; see docs/api-keys.md
Set OPENAI_API_KEY in your .env file.
Set the API key to the value from step 2.
Private key: RSA-2048
The session key is derived with HKDF-SHA256.
My reservation ID is ZFA04Y and I forgot my password for user mia_li_3668.
The call at 1400 lasted 3600000 ms.
Population: 1 412 175 000
lat 37.7749295, lon -122.4194155
Tracking: 7489 1234 5678
Your order number is 123-456-7890.
Order no. 4532015112830366
Confirmation #: 555-123-4567
SKU 012-345-6789
CVE-2027-1234567 and arXiv:2301.01234
10.1016/0022-2836(81)90087-5
`);
