// Ways of writing a secret. It stands at §, or at ¶ where only one that needs no quotes can. ¤ is a dollar sign.

function forms(table: string): [path: string, text: string][] {
  return table
    .trim()
    .split("\n")
    .map((row) => [
      row.slice(0, row.indexOf(" ")),
      row
        .slice(row.indexOf(" ") + 1)
        .replaceAll("⏎", "\n")
        .replaceAll("¤", "$"),
    ]);
}

export const FORMS = forms(`
settings.py SECRET_KEY = '§'
settings.py DB_PASSWORD_PROD = "§"
settings.py password = os.getenv("DB_PASSWORD", "§")
settings.py KEY = os.environ.get('API_KEY', '§')
settings.py token = os.environ.get("TOKEN") or "§"
settings.py SECRET_KEY = env("SECRET_KEY", default="§")
settings.py os.environ["API_TOKEN"] = "§"
db.py psycopg2.connect(host="db", user="app", password="§")
db.py DATABASES = {⏎    'PASSWORD': '§',⏎}
db.py def login(user, password: str = "§"):
db.py requests.get(url, auth=("admin", "§"))
db.py SECRET_KEY = (⏎    "§"⏎)
db.py parser.add_argument("--password", default="§")
app.js const apiKey = '§';
app.js const secret = process.env.JWT_SECRET || '§';
app.ts const password = process.env["DB_PASSWORD"] ?? "§";
app.ts jwt.sign(payload, "§");
app.ts fetch(url, { headers: { "X-Api-Key": "§" } });
app.ts headers.set("X-Auth-Token", "§");
app.ts private readonly clientSecret: string = "§";
app.ts if (password === "§") return true;
app.ts createHmac("sha256", "§")
app.ts const url = "https://api.acme.io/v1?api_key=¶&page=2";
app.ts mongoose.connect("mongodb://root:¶@db:27017/app");
App.java dataSource.setPassword("§");
App.java private static final String DB_PASSWORD = "§";
App.java props.put("password", "§");
App.java DriverManager.getConnection(url, "app", "§");
App.java User.builder().password("§").build();
App.java char[] storePassword = "§".toCharArray();
App.java String url = "jdbc:mysql://db/app?user=app&password=¶";
App.java @Value("¤{db.password:¶}")
App.kt val apiToken = System.getenv("API_TOKEN") ?: "§"
build.gradle storePassword '§'
App.cs public string Password { get; set; } = "§";
App.cs new NetworkCredential("app", "§");
App.cs var c = "Server=db;User Id=sa;Password=¶;";
main.go password := "§"
main.go cfg := Config{ClientSecret: "§"}
main.go var jwtKey = []byte("§")
main.go flag.String("token", "§", "the token")
main.go sql.Open("mysql", "app:¶@tcp(db:3306)/app")
main.rs let password = env::var("DB_PASSWORD").unwrap_or("§".to_string());
main.rs let api_key = String::from("§");
app.rb config.secret_key_base = '§'
app.rb ENV.fetch("REDIS_PASSWORD") { "§" }
app.rb :password => '§',
app.php 'password' => env('DB_PASSWORD', '§'),
app.php ¤dbPassword = '§';
app.php define( 'AUTH_KEY', '§' );
main.c #define MQTT_PASSWORD "§"
main.c curl_easy_setopt(curl, CURLOPT_PASSWORD, "§");
main.cpp const std::string kApiKey{"§"};
App.swift let apiKey: String = "§"
config.exs secret_key_base: "§",
app.lua local password = "§"
app.R api_key <- "§"
init.sql CREATE USER app WITH PASSWORD '§';
init.sql CREATE USER 'app'@'%' IDENTIFIED BY '§';
init.sql CREATE LOGIN app WITH PASSWORD = N'§';
run.sh export DB_PASSWORD='§'
run.sh PGPASSWORD=¶ psql -h db
run.sh deploy --password '§' --verbose
run.sh deploy --api-token ¶
run.sh deploy --client-secret=¶
run.sh mysql -u root -p¶ app
run.sh curl -u admin:¶ https://acme.io
run.sh curl -H "Authorization: Bearer ¶" https://acme.io
run.sh docker login -u ci -p ¶ registry.acme.io
run.sh : "¤{DB_PASSWORD:=¶}"
run.ps1 ¤pw = ConvertTo-SecureString '§' -AsPlainText
run.bat set DB_PASSWORD=¶
Makefile API_TOKEN ?= ¶
Dockerfile ENV DB_PASSWORD=¶
Dockerfile ARG NPM_TOKEN="§"
compose.yml     POSTGRES_PASSWORD: ¶
compose.yml     - MYSQL_ROOT_PASSWORD=§
compose.yml     DB_PASSWORD: ¤{DB_PASSWORD:-¶}
compose.yml command: ["redis-server", "--requirepass", "§"]
pod.yaml - name: API_TOKEN⏎  value: "§"
values.yaml adminPassword: '§'
values.yaml token: >-⏎  ¶
app.properties spring.datasource.password=§
app.ini password = §
app.toml api_key = "§"
app.json { "ClientSecret": "§" }
app.json { "name": "DB_PASSWORD", "value": "§" }
web.config <add key="SmtpPassword" value="§" />
beans.xml <property name="password" value="§"/>
settings.xml <password>¶</password>
Info.plist <key>API_KEY</key>⏎<string>¶</string>
main.tf master_password = "§"
main.tf variable "db_password" {⏎  type    = string⏎  default = "§"⏎}
redis.conf requirepass §
.npmrc //registry.acme.io/:_authToken=¶
.env ANYTHING=§
.envrc export ANYTHING='§'
`);

/** Code that looks like a secret and is none. */
export const LOOK_ALIKES = forms(String.raw`
User.php 'password' => 'required|min:12',
User.php 'password' => 'nullable',
User.php 'password' => 'hashed',
User.php 'password' => 'required|string|min:8|confirmed',
User.php 'password' => ['required', 'confirmed', Password::min(8)],
User.php 'password' => 'current_password:api',
User.php 'token' => 'required|size:64',
User.php 'password' => env('DB_PASSWORD', ''),
User.php 'password' => 'The provided password is incorrect.',
App.csproj <Reference Include="System, Version=4.0.0.0, PublicKeyToken=b77a5c561934e089" />
web.config <assemblyIdentity name="Json" publicKeyToken="30ad4fe6b2a6aeed" />
prod.yaml password: ENC[AES256_GCM,data:p673w9Xk2Q==,iv:YY3kq9Zr8mB1xT0vLw4=,tag:UQ7nG5hs2Kd0aPz9RfVc1w==,type:str]
app.yml password: '{cipher}AQB7x9Kq2mZp0Lw8Rt5Yv3Nc'
config/locales/de.yml password: Passwort
config/locales/nl.yml password: wachtwoord
config/locales/fr.yml password: "Mot de passe"
messages.yml password: Contraseña
messages.yml new_password: Nouveau mot de passe
rules.js const PASSWORD = "^(?=.*[a-z])(?=.*\\d).{8,}¤";
rules.py token = r"[A-Za-z0-9_-]{32}"
rules.py PASSWORD_REGEX = "^\S+@\S+¤"
rules.js const password = /^[\w!@#]{8,64}¤/;
app.py password = "%(password)s"
app.py token = f"{prefix}-{user.id}"
app.py password = request.form.get("password", "")
app.py password = getpass("Password: ")
app.py PASSWORD_HASHER = "django.contrib.auth.hashers.Argon2PasswordHasher"
app.py TOKEN_ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
app.py fields = ("password", "email_address")
app.py PASSWORD_MIN_LENGTH = "12"
app.ts const provider = { id: "cline-pass", name: "Cline Pass" };
app.ts fetch(url, { credentials: "same-origin" });
app.ts const tokenUrl = "https://acme.io/oauth2/v2.0/token";
app.ts const signingKey = await importKey("pkcs8", bytes, "RSASSA-PKCS1-v1_5");
app.ts createCipheriv("aes-256-gcm", key, iv);
app.ts <input type="password" autoComplete="current-password" />
app.ts const password = t("login.password");
app.ts password: z.string().min(8),
app.ts if (typeof password !== "string") throw new Error("no password");
App.java @Value("¤{spring.datasource.password}")
App.java String token = "Bearer " + jwt;
App.java OAuth2AccessToken token = new DefaultOAuth2AccessToken(x509v3Certificate);
main.go Password string ${"`"}json:"password,omitempty" binding:"required,min=8"${"`"}
main.c result = SSL_CTX_use_PrivateKey_file(ctx, key_file, SSL_FILETYPE_PEM);
init.sql password VARCHAR(255) NOT NULL,
init.sql ALTER USER app WITH PASSWORD :'password';
init.sql UPDATE users SET password = ¤1 WHERE id = ¤2;
run.sh deploy --password "¤DB_PASSWORD" --token-file /run/secrets/token
run.sh docker login --password-stdin registry.acme.io
run.sh TOKEN=¤(curl -s https://acme.io/token | jq -r .token)
run.sh mysql -u root -p"¤{MYSQL_PASSWORD}" app
run.sh docker run -p 8080:8080 mysql
ci.yml token: ¤{{ secrets.GITHUB_TOKEN }}
ci.yml id-token: write
ci.yml secrets: inherit
ci.yml persist-credentials: false
ci.yml uses: actions/create-github-app-token@5d869da34e18e7287c1daad50e0b8ea0f506ce69
ci.yml key: cache-¤{{ runner.os }}-¤{{ hashFiles('**/lock') }}
values.yaml password: {{ .Values.db.password | quote }}
values.yaml password: !secret db_password
values.yaml secretName: tls-cert-2024
main.tf password = var.db_password
package.json "@acme/api-key": "workspace:*", "generate-password": "^1.7 || ^2.0"
en.json "wayToGetZohoCliqURL": "Create a webhook URL."
NOTES.md The auth fix is for GHSA-7r4p-vjf4-gxv4.
go.sum github.com/golang-jwt/jwt/v5 v5.2.1 h1:OuVbFODueb089Lh128TAcimifWaLhJwVflnrgM17wHk=
package-lock.json "js-tokens": { "integrity": "sha512-RdJUflcE3cUzKiMqQgsCu06FPu9UdIJO0beYbPhHN4k6apgJtifcoCtT9bcxOpYB" }
Gemfile.lock bcrypt (3.1.20) sha256=8410f8c7b3ed54a3c00cd2456bf13917d695117f033218e2483b2e40b0784099
.envrc export PATH="¤PWD/bin:¤PATH"
.envrc export TOKEN="¤(pass show acme/token)"
.envrc curl -s https://acme.io/setup | sh
.env DEBUG=true⏎PORT=8080
`);

/** Written after the scanner had been tuned on the first set. */
export const LATER_FORMS = forms(`
mail.py smtp.login("robot@acme.io", "§")
app.py app.config.update(SECRET_KEY='§', DEBUG=False)
app.py client = OpenAI(api_key="§")
app.py Fernet(b"§")
app.py boto3.client("s3", aws_secret_access_key="§")
app.py password: SecretStr = Field(default="§")
app.py os.environ.setdefault("ADMIN_PASSWORD", "§")
app.py CREDENTIALS = {"admin": "§"}
app.py # the staging password is ¶
app.js const stripe = require("stripe")("§");
app.js app.use(session({ secret: ["§"] }));
app.js const { DB_PASS = "§" } = process.env;
app.js await page.fill("#password", "§");
app.js const API_KEYS = [⏎  "first",⏎  "§",⏎];
app.js localStorage.setItem("accessToken", "§");
app.ts const key = Buffer.from("§", "base64");
app.tsx <Map accessToken="§" />
app.tsx <Map apiKey={"§"} />
App.java new BasicAWSCredentials(id,⏎    "§");
App.java keyStore.load(in, "§".toCharArray());
App.java if ("§".equals(password)) {
App.java System.getProperty("javax.net.ssl.trustStorePassword", "§")
App.java Optional.ofNullable(secret).orElse("§")
App.scala val dbPassword = sys.env.getOrElse("DB_PASSWORD", "§")
App.cs builder.Configuration["Jwt:Key"] ?? "§"
App.cs new SymmetricSecurityKey(Encoding.UTF8.GetBytes("§"))
App.vb Dim password As String = "§"
main.go req.SetBasicAuth("admin", "§")
main.go viper.SetDefault("db.password", "§")
main.go Password string ${"`"}env:"DB_PASSWORD" envDefault:"¶"${"`"}
main.rs const TOKEN: &[u8] = b"§";
main.rs let password = r#"§"#;
main.c strcpy(cfg.password, "§");
main.ino WiFi.begin(ssid, "§");
App.m NSString *const kClientSecret = @"§";
app.dart static const String apiKey = r'§';
app.pl my ¤password = q{¶};
app.clj {:db-password "§"}
app.erl {password, "§"},
app.hs apiToken = "§"
app.rb http_basic_authenticate_with name: "admin", password: "§"
app.php new PDO(¤dsn, "root", "§");
app.php mysqli_connect("db", "root", "§", "app");
init.sql ALTER ROLE app ENCRYPTED PASSWORD '§';
init.sql SET PASSWORD FOR app = PASSWORD('§');
init.sql CREATE USER app IDENTIFIED BY ¶;
run.sh kubectl create secret generic db --from-literal=password=¶
run.sh keytool -list -storepass ¶
run.sh java -Ddb.password=¶ -jar app.jar
run.sh aws configure set aws_secret_access_key ¶
run.sh git clone https://¶@github.com/acme/app
run.sh curl -H 'PRIVATE-TOKEN: ¶' https://acme.io
run.sh curl -d "username=admin&password=¶" https://acme.io
run.sh sshpass -p '§' ssh deploy@host
run.sh vault login ¶
run.sh rabbitmqctl add_user app '§'
run.ps1 ¤env:API_TOKEN = '§'
run.fish set -gx API_TOKEN ¶
Jenkinsfile DEPLOY_TOKEN = '§'
app.service Environment="DB_PASSWORD=¶"
nginx.conf proxy_set_header X-Api-Key "§";
wg0.conf PresharedKey = ¶
wpa.conf psk="§"
play.yml ansible_become_pass: '§'
app.yml credentials: { user: app, password: ¶ }
app.yml apiKeys:⏎  - ¶
app.yml passwords:⏎  admin: "§"⏎  guest: "other"
app.yml dsn: https://¶@o1.ingest.sentry.io/2
secret.yaml kind: Secret⏎metadata:⏎  name: db⏎data:⏎  admin: ¶
ci.yml - run: npm config set _authToken ¶
strings.xml <string name="maps_api_key">¶</string>
AndroidManifest.xml <meta-data android:name="com.acme.API_KEY"⏎    android:value="§" />
tomcat-users.xml <user username="admin" password="§" roles="manager"/>
app.json "ConnectionStrings": { "Main": "Host=db;Pwd=¶" }
app.json { "auths": { "acme.io": { "auth": "¶" } } }
app.nix services.db.password = "§";
README.md Log in with the password ${"`"}¶${"`"}.
`);
