package shop;

public class Product {
  Long id;
  Integer stock;
}
